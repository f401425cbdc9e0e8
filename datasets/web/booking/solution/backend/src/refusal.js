export class Refusal extends Error {}

/** Ends the request with a message for the visitor, unless the condition holds. */
export function demand(condition, message) {
  if (!condition) throw new Refusal(message);
}
