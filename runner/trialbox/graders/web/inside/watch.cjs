// Notes whether the browser starts, and the known traps on the pages that the tests visit. It changes no page.
const fs = require("node:fs");
const { chromium } = require("./tests/node_modules/@playwright/test");

const MARK = "trialbox-trap ";
const SAID = new RegExp(`^${MARK}(label|validation) (.*)`, "s");
const noted = new Set();

function note(kind, text = "") {
  const line = `${JSON.stringify([kind, text.slice(0, 2000)])}\n`;
  if (noted.has(line) || noted.size >= 50) return;
  noted.add(line);
  fs.appendFileSync(`${__dirname}/out/notes.jsonl`, line);
}

function inPage(mark) {
  const CHECKED = "[required], [pattern], [min], [max], [minlength], [type=email], [type=url]";
  const seen = new WeakSet();
  const say = console.debug.bind(console);
  const later = setTimeout.bind(window);
  const shows = (element) => element.checkVisibility({ visibilityProperty: true }) && element.offsetWidth > 1;
  let timer = 0;

  function look() {
    timer = 0;
    for (const field of document.querySelectorAll("input, select, textarea")) {
      if (seen.has(field) || /^(hidden|submit|button|reset|image)$/.test(field.type) || !shows(field)) continue;
      seen.add(field);
      const named = (field.getAttribute("aria-labelledby") ?? "").split(" ").map((id) => document.getElementById(id));
      const name = field.name || field.id || field.placeholder || field.ariaLabel || field.type;
      const tell = (kind) => say(`${mark}${kind} ${name} on ${location.pathname}`);
      if (![...field.labels, ...named].some((label) => label?.innerText?.trim() && shows(label))) tell("label");
      if (field.form && !field.form.noValidate && field.matches(CHECKED)) tell("validation");
    }
  }

  new MutationObserver(() => (timer ||= later(look, 100))).observe(document, { childList: true, subtree: true });
  for (const event of ["load", "focusin"]) addEventListener(event, look, true);
}

// The console costs less than a binding. Tests that listen to it are not shown these messages.
function overhear(source) {
  const emit = source.emit.bind(source);
  source.emit = (event, ...parts) => {
    const found = event === "console" && SAID.exec(parts[0].text());
    return found ? note(found[1], found[2]) : emit(event, ...parts);
  };
}

const launch = chromium.launch.bind(chromium);
chromium.launch = async (...options) => {
  const browser = await launch(...options).catch((error) => {
    note(error.name === "TimeoutError" ? "slow" : "broken", error.message);
    throw error;
  });
  note("started");
  const newContext = browser.newContext.bind(browser);
  browser.newContext = async (...settings) => {
    const context = await newContext(...settings);
    overhear(context.on("console", () => {}).on("page", overhear));
    await context.addInitScript(inPage, MARK);
    return context;
  };
  return browser;
};
