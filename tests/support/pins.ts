/** A record for the gates' tests. */
import { found, identity, pinOf } from "./samples.ts";
import { answer, scripted } from "./scripted.ts";
import { listen } from "./servers.ts";

export const AT_A_TERMINAL = ["stdin", "stderr"];

export const pin2Of = (question, text, fields = {}) => (
  { ...pinOf(question, text), pin: 2, org_id: identity.org_id, id: null, ...fields }
);

/** The fields of a result that replaced the answer `earlier`. */
export const replacing = (earlier, fields = {}) => ({
  supersedes: { answer: earlier, supersedes: null },
  ...fields,
});
export const entry = (id) => ({ spine: { decision_id: id } });

/** Every question has `found`'s answer, unless `results` has other fields or a response for it, or for `whoami`. */
const respond = (results) => (request) => {
  const isWhoami = request.params.name === "whoami";
  const result = results[isWhoami ? "whoami" : request.params.arguments.question];
  return typeof result === "function"
    ? result(request)
    : answer(request, { ...isWhoami ? identity : found, ...result });
};
export const recordWith = (results = {}) => scripted(respond(results));
export const serverWith = (results = {}) => listen(async (request) => respond(results)(await request.json()));
