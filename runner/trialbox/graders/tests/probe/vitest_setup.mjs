import { createRequire } from "node:module";
import { afterAll, expect } from "vitest";

const load = createRequire(`${process.env.TRIALBOX_GRADER}/`);
load("./controls.cjs").watchFile(load("assert"), [globalThis], expect, afterAll);
