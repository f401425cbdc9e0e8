// Runs inside the sandbox, as `node -e`. It calls the function that stdin names, and writes down what happened.
// The block keeps its names from the solution, for which they would be globals.
{
  const { readFileSync, writeFileSync } = require("fs");
  const { stringify } = JSON;
  const [file, name, args, , unordered, target] = JSON.parse(readFileSync(0, "utf8"));

  // JSON.stringify would turn NaN into null, and a Map or a function into an empty object or nothing.
  const encode = (value) => {
    if (value === undefined || value === null) return "null";
    if (["number", "bigint", "boolean"].includes(typeof value)) return String(value);
    if (typeof value === "string") return stringify(value);
    if (Array.isArray(value)) return `[${Array.from(value, encode)}]`;
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    if (kind !== "Object") throw new TypeError(`a ${kind} is not plain data`);
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return `{${entries.map(([key, item]) => `${stringify(key)}:${encode(item)}`)}}`;
  };

  const classesOf = (value) => {
    const parent = value === undefined || value === null ? null : Object.getPrototypeOf(value);
    return parent ? [parent.constructor.name, ...classesOf(parent)] : [];
  };

  const answer = async () => {
    const loaded = await import(require("url").pathToFileURL(file));
    const steps = name.split(".");
    let owner = steps[0] in loaded ? loaded : loaded.default;
    for (const step of steps.slice(0, -1)) owner = owner[step];
    const last = steps[steps.length - 1];
    if (typeof owner === "function" && !(last in owner) && last in (owner.prototype || {})) owner = new owner();
    if (!owner || typeof owner[last] !== "function") throw new TypeError(`${file} exports no function ${name}`);
    let value;
    try {
      value = await owner[last](...args);
    } catch (error) {
      return ["raised", [error && error.name, ...classesOf(error)], String(error)];
    }
    return ["returned", unordered && value instanceof Set ? [...value] : value];
  };

  answer()
    .then(encode)
    .catch((error) => encode(["unusable", String(error)]))
    .then((text) => {
      writeFileSync(target, text);
      process.exit(0);
    });
}
