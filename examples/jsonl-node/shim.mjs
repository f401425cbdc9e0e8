// An agent on the jsonl protocol: it asks the model, and the runner carries out the model's tool calls.
import { createInterface } from "node:readline";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const receive = async () => JSON.parse((await lines.next()).value ?? "null");
const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));

async function askModel(request) {
  const reply = await fetch(`${process.env.OPENAI_BASE_URL}/chat/completions`, {
    method: "POST",
    headers: { Authorization: `Bearer ${process.env.OPENAI_API_KEY}` },
    body: JSON.stringify({ model: process.env.MODEL, ...request }),
  });
  if (!reply.ok) throw new Error(await reply.text());
  return (await reply.json()).choices[0].message;
}

async function useTool(call) {
  try {
    send({ id: call.id, method: call.function.name, params: JSON.parse(call.function.arguments) });
  } catch {
    return "The arguments are not JSON.";
  }
  const reply = await receive();
  return reply.result ?? reply.error;
}

const messages = [];
// The prompt, and then any follow-up messages.
for (let task; (task = await receive()); ) {
  messages.push({ role: "user", content: task.params.prompt });
  let message;
  do {
    messages.push((message = await askModel({ messages, tools: task.params.tools })));
    for (const call of message.tool_calls ?? []) {
      messages.push({ role: "tool", tool_call_id: call.id, content: JSON.stringify(await useTool(call)) });
    }
  } while (message.tool_calls?.length);
  send({ id: task.id, result: { answer: message.content ?? "" } });
}
