import { afterEach } from "vitest";
import { startFixture } from "../support/github/fixture.ts";
import { rateLimitContract } from "./rate-limit-contract.ts";

const fixture = await startFixture();
afterEach(() => fixture.github.clearIntercepts());

rateLimitContract(fixture, () => ({}));
