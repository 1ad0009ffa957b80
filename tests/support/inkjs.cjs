// node inkjs.cjs INKJS compile STORY.ink | play STORY.ink CHOICES | replay STORIES.json
const fs = require("node:fs");

const [library, job, file, argument] = process.argv.slice(2);
const { Compiler, CompilerOptions, JsonFileHandler } = require(library);
const text = fs.readFileSync(file, "utf8");
let story = job === "replay" ? null : new Compiler(text).Compile();

function readOn() {
  const lines = [];
  while (story.canContinue) lines.push(story.Continue());
  return { lines, options: story.currentChoices.map((choice) => choice.text) };
}

// All that a reader sees in each scripted play of a story, and the variables asked for at the end.
function replay({ source, scripts, variables = [], files = {} }) {
  const compiler = new Compiler(source, new CompilerOptions(null, [], false, null, new JsonFileHandler(files)));
  try {
    story = compiler.Compile();
  } catch (error) {
    return { faults: [...compiler.errors, String(error)], plays: [] };
  }
  let rolls, ranOut;
  story.BindExternalFunction("roll", () => rolls.shift(), false);
  story.allowExternalFunctionFallbacks = true;
  story.onError = () => (ranOut = true);
  const plays = scripts.map((script) => {
    story.ResetState();
    [rolls, ranOut] = [script.rolls, false];
    const pages = [readOn()];
    for (const index of script.choices) {
      if (index >= story.currentChoices.length) break;
      story.ChooseChoiceIndex(index);
      pages.push(readOn());
    }
    return {
      pages: pages.map(({ lines, options }) => [lines.map((l) => l.trim()).filter(Boolean), options]),
      values: variables.map((name) => story.variablesState[name]),
      ranOut,
    };
  });
  return { faults: compiler.warnings, plays };
}

// Choices a second. Starting again sets every variable, which is slow in ink, and is not timed.
function play(wanted) {
  let choices = 0;
  let milliseconds = 0;
  while (choices < wanted) {
    story.ResetState();
    const began = performance.now();
    for (let page = readOn(); page.options.length; page = readOn()) {
      story.ChooseChoiceIndex(Math.floor(Math.random() * page.options.length));
      choices += 1;
    }
    milliseconds += performance.now() - began;
  }
  return (choices / milliseconds) * 1000;
}

const jobs = {
  compile: () => story.mainContentContainer.namedContent.size,
  replay: () => JSON.parse(text).map(replay),
  play() {
    play(Number(argument)); // for Node's own compiler to warm up
    return play(Number(argument));
  },
};
console.log(JSON.stringify(jobs[job]()));
