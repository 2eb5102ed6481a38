# The GitHub App. It runs no agents and no code from a repository, so the image has neither git nor a sandbox.
FROM node:24-slim AS build
WORKDIR /app
COPY . .
RUN node scripts/install-for-build.mjs && node scripts/build.mjs cli && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
LABEL org.opencontainers.image.licenses=MIT
WORKDIR /app
COPY --from=build /app/package.json /app/app.yml /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY --from=build /app/agents agents
COPY --from=build /app/recipes recipes
ENV NODE_ENV=production HOST=0.0.0.0 PORT=3000
USER node
EXPOSE 3000
HEALTHCHECK CMD ["node", "-e", "fetch(`http://127.0.0.1:${process.env.PORT}/healthz`).then(({ ok }) => process.exit(ok ? 0 : 1))"]
CMD ["node", "dist/cli.js", "serve"]
