import type { RunnerName } from "../../../../config/schema.ts";
import { InputError } from "../../../../text/input-error.ts";
import type { Variables } from "../../variables.ts";
import { mentionsImage } from "../output.ts";
import type { NpmPackage, Runner, TurnContext } from "../runner.ts";
import { readOutcome } from "./outcome.ts";
import { chooseModel, type Provider, type Providers, providerAccess } from "./providers.ts";
import { acpConversation, type SessionOptions } from "./session.ts";

/** A CLI that speaks the Agent Client Protocol, and that Swarmgate knows how to set up. */
interface AcpCli extends Pick<SessionOptions, "errorText"> {
  /** The name of both the runner and its program. */
  readonly name: RunnerName;
  readonly title: string;
  readonly npmPackage: NpmPackage;
  /** In the order in which they are tried for a model whose name shows no provider. */
  readonly providers: Providers;
  /** The paths in a worktree with hooks or plugins that no setting keeps it from running. It is not started beside one. */
  codeItWouldRun?(folder: string): Promise<string[]>;
  /** Points it at the model, limits a read-only role's tools, and keeps the repository's and the user's settings out. */
  configure(
    context: TurnContext,
    model: { readonly provider: Provider; readonly name: string },
  ): Promise<{ args: readonly string[]; env: Variables }>;
}

export function acpCliRunner(cli: AcpCli): Runner {
  const { name, title, npmPackage, providers, errorText } = cli;
  const allowScript = npmPackage.needsInstallScript ? ` --allow-scripts=${npmPackage.name}` : "";
  return {
    npmPackage,
    installHint: `Install ${title} with \`npm install --global ${npmPackage.name}${allowScript}\`, or choose another \`run.runner\`.`,
    ...providerAccess(name, providers),
    forkSafety: () => ({
      safe: false,
      reason: `${title} starts among the fork's files, and it has not been shown that none of them can make it run code.`,
    }),
    command: () => [name],
    refusedImage: mentionsImage,
    async prepareTurn(context) {
      const [path] = (await cli.codeItWouldRun?.(context.turn.folder)) ?? [];
      if (path !== undefined) {
        throw new InputError(
          `${title} would run the hooks or plugins in ${path}, and has no switch against that. Remove them, or choose another \`run.runner\`.`,
        );
      }
      return {
        ...(await cli.configure(context, chooseModel(providers, context.model, context.env))),
        input: acpConversation(context, { model: null, errorText }),
      };
    },
    readReply: async (result) => readOutcome(title, result),
  };
}
