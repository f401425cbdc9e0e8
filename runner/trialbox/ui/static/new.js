import { api } from "./api.js";
import { button, h, region } from "./dom.js";
import { command, explained, runPath } from "./parts.js";
import { dollars, has, t } from "./words.js";

// It outlasts a visit to another view, and is stored nowhere.
const choice = { agents: [], suites: [] };

function field(name, attributes = {}, control = null) {
  const oninput = (event) => (choice[name] = event.target.value);
  const shared = { id: name, "aria-describedby": `${name}-hint`, oninput };
  const typed = { value: choice[name], autocomplete: "off", spellcheck: "false", ...attributes };
  return h(
    "div",
    { class: "field" },
    h("label", { for: name }, t(`field.${name}`)),
    control ? control(shared) : h("input", { ...shared, ...typed }),
    h("small", { id: `${name}-hint` }, t(`hint.${name}`)),
  );
}

const number = (name, placeholder) => field(name, { inputmode: "decimal", placeholder });

function tick(attributes, title, about) {
  const words = h("span", {}, h("strong", {}, title), h("small", {}, about));
  return h("label", { class: "tick" }, h("input", { type: "checkbox", ...attributes }), words);
}

function ticks(list, items, about) {
  const one = (item) => {
    const oninput = (event) => {
      choice[list] = choice[list].filter((name) => name !== item.name).concat(event.target.checked ? item.name : []);
    };
    return tick({ value: item.name, name: list, checked: choice[list].includes(item.name), oninput }, item.name, about(item));
  };
  return h("div", { class: "ticks" }, items.map(one));
}

const step = (key, ...content) => h("fieldset", { class: "card" }, h("legend", {}, t(key)), content);
const more = (key, names, ...content) =>
  h("details", { open: names.some((name) => choice[name]) }, h("summary", {}, t(key)), h("div", { class: "fields" }, content));

function steps(offer, keysSet) {
  const keys = (shared) =>
    h("select", shared, h("option", { value: "" }, t("key.usual")), offer.keys.map((name) => h("option", { selected: name === choice.api_key_env }, name)));
  const early = { id: "until_decided", checked: choice.until_decided, oninput: (event) => (choice.until_decided = event.target.checked) };
  return [
    step(
      "step.agents",
      ticks("agents", offer.agents, ({ name, description }) => (has(`agent.${name}`) ? t(`agent.${name}`) : description)),
      more("more.agents", ["agent_folder"], field("agent_folder")),
    ),
    step(
      "step.model",
      h("div", { class: "fields" }, field("model", { placeholder: "openai/…" }), field("base_url", { placeholder: "http://…/v1" })),
      keysSet,
      h("details", {}, h("summary", {}, t("key.how")), h("p", {}, offer.dotenv ? t("key.steps", { file: offer.dotenv }) : t("key.compose")), h("pre", {}, "OPENAI_API_KEY=…\nANTHROPIC_API_KEY=…\nGEMINI_API_KEY=…")),
      more("more.model", ["api_key_env", "price"], field("api_key_env", {}, keys), field("price")),
    ),
    step(
      "step.tasks",
      ticks("suites", offer.suites, ({ name }) => has(`suite.${name}`) && t(`suite.${name}`)),
      h("div", { class: "fields" }, field("folder"), field("task")),
    ),
    step(
      "step.limits",
      h("div", { class: "fields" }, number("repeats", "1"), number("time_limit"), number("max_cost"), number("budget")),
      tick(early, t("field.until_decided"), t("hint.until_decided")),
      more("more.limits", ["jobs"], number("jobs")),
    ),
  ];
}

function summary(plan) {
  if (!plan) return h("p", { class: "muted" }, t("plan.empty"));
  if (!plan.trials) return explained(plan.problem);
  const cap = !plan.paid_trials ? "free" : plan.most_usd == null ? "no_cap" : plan.is_budget ? "budget" : "cap";
  const costs = { cost: dollars(plan.most_usd, true), usual: dollars(plan.without_retries_usd, true) };
  return [
    h("p", { class: "count" }, t("plan.trials", plan)),
    h("p", { class: "muted" }, t("plan.sum", plan)),
    h("p", { id: "cost", class: cap === "no_cap" && "notice" }, t(`plan.${cap}`, costs)),
    (plan.judged || plan.driven) && h("p", { class: "notice" }, t("plan.extra")),
    explained(plan.problem),
    command(plan.command),
  ];
}

async function start(path, body, refuse) {
  const { run, problem } = await api(path, body);
  if (!run) return refuse(problem);
  location.hash = `#/${runPath(run)}`;
  await new Promise(() => {}); // The button stays busy for as long as it is on the page.
}

export async function newView(signal) {
  const offer = await api("offer");
  if (offer.problem) return explained(offer.problem);
  const plan = region(summary, { id: "plan", "aria-live": "polite" });
  const [refusal, demoRefusal] = [0, 1].map(() => region(explained, { role: "alert" }));
  const run = button(t("run"), () => start(`runs?shown=${shown}`, choice, refuse), { id: "run", class: "primary wide", disabled: true });
  let latest, shown;

  function refuse(problem) {
    if (problem.code === "plan_changed") oninput();
    refusal.show(problem);
  }

  // Run is offered only for the choice whose count and cost are on the screen.
  function oninput() {
    run.disabled = true;
    refusal.show(null);
    const mine = (latest = setTimeout(async () => {
      if (mine !== latest) return;
      const isWhole = (choice.agents.length || choice.agent_folder) && (choice.suites.length || choice.folder);
      const answer = isWhole ? await api("plan", choice) : null;
      if (mine !== latest) return;
      plan.show(answer);
      shown = answer?.digest;
      run.disabled = !answer || Boolean(answer.problem);
    }, 150));
  }

  const keysSet = region((keys) => h("p", {}, keys.length ? t("key.set", { names: keys.join(", ") }) : t("key.none")), { id: "keys" });

  // Whoever comes back from an editor may have set a key or mended a task.
  async function lookAgain() {
    keysSet.show((await api("offer")).keys ?? []);
    if (run.disabled) oninput();
  }

  addEventListener("focus", lookAgain, { signal });
  keysSet.show(offer.keys);
  plan.show(null);
  oninput();
  const demo = button(t("demo.start"), () => start("demo", {}, demoRefusal.show), { id: "demo" });
  return [
    h("h1", {}, t("new")),
    h("section", { class: "card row spread" }, h("p", {}, h("strong", {}, t("demo.title")), " ", t("demo.about")), demo),
    demoRefusal,
    h(
      "div",
      { class: "columns" },
      h("div", { oninput }, steps(offer, keysSet)),
      h("aside", { class: "card" }, h("h2", {}, t("plan")), plan, refusal, run),
    ),
  ];
}
