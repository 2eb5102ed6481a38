// The baseline of bench/deliveries.mjs: Probot with one handler that does nothing.
import { createServer } from "node:http";
import { Probot } from "probot";

const { APP_ID, PRIVATE_KEY, WEBHOOK_SECRET, GITHUB_API_URL, HOST, PORT } = process.env;
const probot = new Probot({
  appId: APP_ID,
  privateKey: PRIVATE_KEY,
  secret: WEBHOOK_SECRET,
  baseUrl: GITHUB_API_URL,
  logLevel: "fatal",
});
probot.on("pull_request", () => {});
const webhooks = await probot.getNodeMiddleware();
createServer(async (request, response) => (await webhooks(request, response)) || response.writeHead(404).end()).listen(
  PORT,
  HOST,
);
