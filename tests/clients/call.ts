// Ranks a tender and gets an estimate through the generated types. The test writes both imported files.
import createClient from "openapi-fetch";
import type { paths } from "./generated.js";
import { baseUrl, tender } from "./given.js";

const client = createClient<paths>({ baseUrl });
const ranked = await client.POST("/v1/contractors/rank", { body: tender });
const projects = [{ inputs: { floors_above: 12 } }];
const estimated = await client.POST("/v1/duration/estimate", { body: { model: "taipei-buildings", projects } });
const refused = await client.POST("/v1/duration/estimate", { body: { model: "unknown", projects } });
console.log(JSON.stringify([ranked.data?.award.winner, estimated.data?.estimates[0].days, refused.error?.status]));

// @ts-expect-error What is required stays so.
const incomplete: paths["/v1/duration/estimate"]["post"]["requestBody"]["content"]["application/json"] = {};
