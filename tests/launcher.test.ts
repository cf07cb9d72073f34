import { bundleCommand } from "../scripts/compile.ts";
import { launcherCases } from "./support/launcher_cases.ts";

Deno.test("the launcher, with the bundle", (t) => launcherCases(t, bundleCommand));
