// One convo as Botium runs it: replies wait in a queue, and each `#bot` step takes one.

const replies = require("./replies.js");
const { Mismatch, comparable, matches, normalise, quoted } = require("./text.js");

/** @typedef {import("./replies.js").Message} Message */
/** @typedef {string[]} Call A name, which `!` negates, and its arguments. */
/**
 * @typedef {object} Settings
 * @property {string} api
 * @property {Record<string, any>} capabilities
 * @property {Record<string, string>} environment
 * @property {import("./extensions.js").Extension[]} extensions
 */
/**
 * @typedef {object} BotStep
 * @property {boolean} [optional]
 * @property {boolean} [followed] By another `#bot` step, which gets the message if this one does not match.
 * @property {boolean} [groupGoesOn] The next step has another condition on the same message.
 * @property {Record<string, any>} [parameters]
 * @property {Call[]} [hooks]
 */
/** @typedef {{source: string, check: () => unknown}} Part A line of a step. Its source is an asserter, or "" for text. */

class Run {
  /** @type {Record<string, any>} */ memory = {};
  /** @type {{message: Message, at: number}[]} */ queue = [];
  /** @type {Message | undefined} */ message;
  /** @type {Message | undefined} What the step before left for this one. */ held;
  /** @type {BotStep} */ step = {};
  /** @type {Part[]} */ parts = [];
  /** @type {Call[] | undefined} The hooks of a `#me` step whose replies are not in the queue yet. */ awaited;
  /** @type {boolean | undefined} What a step's condition came to. */ applies;
  outgoing = { sender: "me", messageText: "" };
  name = "";
  phase = "ConvoBegin";
  /** The virtual time that the convo has reached. */
  time = 0;
  stepBegan = 0;
  isPassedOver = false;
  isConditionMet = false;

  /** @param {Settings} settings @param {(id: string) => any} load */
  constructor(settings, load) {
    this.settings = settings;
    this.capabilities = settings.capabilities;
    this.extensions = settings.extensions.length > 0 ? require("./extensions.js").create(this, load) : [];
  }

  /**
   * @param {{text: string, computed?: boolean, button?: boolean, after?: number, hooks?: Call[], inputs?: Call[],
   *   begin?: {name: string, hooks?: Call[], asserters?: Call[]}}} step
   */
  async me({ text, computed, button, after = 0, hooks = [], inputs = [], begin }) {
    await this.receive();
    if (begin) {
      this.name = begin.name;
      await this.runHooks("onConvoBegin", begin.hooks);
      for (const call of begin.asserters ?? []) await this.assert(...call);
      await this.assertGlobals();
    }
    this.message = undefined;
    const written = button ? this.substitute(text) : this.recall(text);
    this.outgoing = { sender: "me", messageText: written };
    await this.runHooks("setUserInput", inputs);
    await this.runHooks("onMeStart", hooks);
    await this.runHooks("onMePrepare", hooks);
    if (!computed && (this.outgoing.messageText !== written || "sourceData" in this.outgoing)) {
      throw new Error("custom code can change words, but not a request");
    }
    this.requireConsumed();
    this.time = Date.now() + after;
    this.awaited = hooks;
  }

  /** @param {Call[]} hooks Of a `#me` step that says nothing. */
  async aside(hooks) {
    await this.receive();
    await this.runHooks("onMeStart", hooks);
    await this.runHooks("onMeEnd", hooks);
  }

  /** @param {BotStep} step */
  async bot(step = {}) {
    await this.receive();
    Object.assign(this, {
      step,
      parts: [],
      phase: "ConvoStep",
      isPassedOver: true,
      stepBegan: this.time,
      applies: undefined,
    });
    await this.runHooks("onBotStart", step.hooks);
    const timeout = Number(step.parameters?.stepTimeout || this.capabilities.WAITFORBOTTIMEOUT);
    this.message = this.held ?? this.take(timeout);
    this.held = undefined;
    if (!this.message) {
      if (step.optional) return;
      throw new Mismatch(
        this.queue.length > 0 ? `the skill did not answer within ${timeout} ms` : "no reply is left to read",
      );
    }
    await this.runHooks("onBotPrepare", step.hooks);
    this.isPassedOver = this.applies !== undefined && !this.chooseInGroup(this.applies);
  }

  /** @param {boolean} not @param {string[]} texts Any one of them. */
  says(not, texts) {
    return this.attempt("", () => this.compare(this.message?.messageText, texts, not, "the reply"));
  }

  /** @param {unknown} expected A subset of the raw response. @param {Record<string, string[]>} lists */
  holds(expected, lists) {
    /** @param {any} actual @param {any} part @param {string} path */
    const visit = (actual, part, path) => {
      if (part === null) return;
      if (typeof part !== "object")
        return this.compare(actual, Object.hasOwn(lists, part) ? lists[part] : [`${part}`], false, quoted(path));
      if (Array.isArray(part) && !(Array.isArray(actual) && actual.length === part.length)) {
        throw new Mismatch(`${quoted(path)} is not a list of ${part.length}`);
      }
      for (const key of Object.keys(part)) {
        if (!Object.hasOwn(actual ?? {}, key)) throw new Mismatch(`${quoted(`${path}.${key}`)} is missing`);
        visit(actual[key], part[key], `${path}.${key}`);
      }
    };
    return this.attempt("", () => visit(this.message?.sourceData, expected, "$"));
  }

  /** @param {Call} call */
  assert(...[marked, ...written]) {
    const name = marked.replace(/^!/, "");
    return this.attempt(name, () => {
      const [args, not] = [written.map((text) => this.substitute(text)), name !== marked];
      const own = this.extensions.findLast((extension) => extension.role === "asserter" && extension.name === name);
      return own ? own.assert(args, not, false) : require("./asserters.js").assert(this, name, args, not, {});
    });
  }

  async done() {
    await this.assertGlobals();
    if (!this.isPassedOver) await this.runHooks("onBotEnd", this.step.hooks);
  }

  /** @param {Call[]} hooks */
  async end(hooks) {
    await this.receive();
    Object.assign(this, { step: {}, parts: [], phase: "ConvoEnd", isPassedOver: false, message: undefined });
    this.requireConsumed();
    await this.runHooks("onConvoEnd", hooks);
    await this.assertGlobals();
  }

  /** @param {unknown} actual @param {string} expected */
  match(actual, expected, mode = this.capabilities.SCRIPTING_MATCHING_MODE, percent = undefined) {
    const threshold =
      percent === undefined ? [this.capabilities.SCRIPTING_MATCHING_MODE_ARGS].flat()[0] : (percent / 100).toFixed(6);
    return matches(mode, actual, expected, threshold);
  }

  /** Arguments get their variables even when the memory is off. @param {string} text @param {object} memory */
  substitute(text, memory = this.memory) {
    return text.includes("$") ? require("./memory.js").substitute(text, memory, this) : text;
  }

  /** @param {string} text @param {object} [memory] */
  recall(text, memory) {
    return this.capabilities.SCRIPTING_ENABLE_MEMORY ? this.substitute(text, memory) : text;
  }

  /** @param {unknown} value @param {string[]} texts @param {boolean} not @param {string} noun */
  compare(value, texts, not, noun) {
    const { matchingMode = this.capabilities.SCRIPTING_MATCHING_MODE, matchingModeWer } = this.step.parameters ?? {};
    const heard = normalise(value, this.capabilities);
    const captures = this.capabilities.SCRIPTING_ENABLE_MEMORY && texts.some((text) => text.includes("$"));
    const captured = captures ? require("./memory.js").capture(heard, texts, this.capabilities) : {};
    const pairs = texts.map((text) => comparable(value, text, this.capabilities));
    const wanted = pairs.map(([, text]) => this.recall(text, { ...captured, ...this.memory }));
    if (pairs.some(([actual], index) => this.match(actual, wanted[index], matchingMode, matchingModeWer)) === not) {
      const verb = not ? "matches" : "does not match";
      throw new Mismatch(
        `${noun} ${verb} ${wanted.map(quoted).join(" or ")} (${matchingMode}): it is ${quoted(pairs[0][0])}`,
      );
    }
    Object.assign(this.memory, captured);
  }

  /** @param {string} source @param {() => unknown} check */
  async attempt(source, check) {
    if (this.isPassedOver) return;
    this.parts.push({ source, check });
    for (let index = this.parts.length - 1; index < this.parts.length; index++) {
      try {
        await this.parts[index].check();
      } catch (error) {
        if (!(error instanceof Mismatch)) throw error;
        if (this.step.followed) return void Object.assign(this, { held: this.message, isPassedOver: true });
        if (!(await this.dropMessage(this.parts[index].source))) throw error;
        index = -1;
      }
    }
  }

  /** `ignoreNotMatchedBotResponses`. @param {string} source */
  async dropMessage(source) {
    const { timeout, mainAsserter, allAsserters, asserters } = this.step.parameters?.ignoreNotMatchedBotResponses ?? {};
    const isIgnored = timeout && (source ? allAsserters || asserters?.includes(source) : mainAsserter);
    const next = isIgnored && this.take(this.stepBegan + Number(timeout) - this.time);
    if (!next) return false;
    this.message = next;
    await this.runHooks("onBotPrepare", this.step.hooks);
    return true;
  }

  /** Of the steps of a group, the first whose condition holds checks the message. @param {boolean} applies */
  chooseInGroup(applies) {
    const [isChosen, isMet] = [applies && !this.isConditionMet, applies || this.isConditionMet];
    this.isConditionMet = isMet && Boolean(this.step.groupGoesOn);
    if (this.step.groupGoesOn || !isMet) this.held = this.message;
    if (!isMet && !this.step.groupGoesOn && !this.step.optional)
      throw new Mismatch("no condition of this group is met");
    return isChosen;
  }

  /** @param {number} patience */
  take(patience) {
    const arrival = Math.max(this.queue[0]?.at ?? Infinity, this.time);
    const isLate = arrival > this.time + patience;
    this.time = isLate ? this.time + patience : arrival;
    return isLate ? undefined : this.queue.shift()?.message;
  }

  async receive() {
    const hooks = this.awaited;
    if (!hooks) return;
    this.awaited = undefined;
    const { progressive, reply } = replies.ofTurn(this.settings.api);
    this.queue.push(...progressive.map((message) => ({ message, at: this.time })), { message: reply, at: Date.now() });
    await this.runHooks("onMeEnd", hooks);
  }

  requireConsumed() {
    if (this.capabilities.SCRIPTING_FORCE_BOT_CONSUMED && this.queue.length > 0) {
      throw new Mismatch(
        `no step read the reply ${quoted(normalise(this.queue[0].message.messageText, this.capabilities))}`,
      );
    }
  }

  /** @param {string} event @param {Call[]} calls */
  async runHooks(event, calls = []) {
    if (calls.length > 0 || this.extensions.length > 0) await require("./hooks.js").run(this, event, calls);
  }

  async assertGlobals() {
    const named = this.parts.map((part) => part.source);
    for (const { role, name, isGlobal, assert } of this.extensions) {
      if (role === "asserter" && isGlobal && !named.includes(name))
        await this.attempt(name, () => assert([], false, true));
    }
  }
}

/**
 * What a case's scripts call. A turn runs all its checks, but the steps after one that failed have nothing to add.
 * @param {Settings} settings
 * @param {(id: string) => any} load
 */
function start(settings, load) {
  const run = new Run(settings, load);
  let [place, hasFailed, isOver] = ["", false, false];
  /** @param {(...values: any[]) => unknown} act */
  const line =
    (act, startsStep = false) =>
    async (/** @type {unknown[]} */ ...values) => {
      const at = place;
      place = "";
      isOver ||= hasFailed && startsStep;
      try {
        if (!isOver) await act.apply(run, values);
        return true;
      } catch (error) {
        hasFailed = true;
        throw at ? new Mismatch(`${at}: ${error}`) : error;
      }
    };
  const botium = {
    me: line(run.me, true),
    aside: line(run.aside, true),
    bot: line(run.bot, true),
    end: line(run.end, true),
    says: line((...texts) => run.says(false, texts)),
    saysNot: line((...texts) => run.says(true, texts)),
    holds: line(run.holds),
    assert: line(run.assert),
    done: line(run.done),
    said: () => run.outgoing.messageText,
    /** @param {string} line Where the next call is written, if that is not in its turn's file. */
    at(line) {
      place = line;
      return botium;
    },
  };
  return botium;
}

module.exports = { Run, start };
