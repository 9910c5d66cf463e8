/** Reads the commands of a shell block. It knows as much of the shell's syntax as a manual should use. */

const QUOTED_OR_COMMENT = /'[^']*'|"(?:\\.|[^"\\])*"|(?<!\S)#.*/g;

/** Of the same length, with nothing in quotes or comments that could pass for an operator. */
function masked(text) {
  return text.replace(QUOTED_OR_COMMENT, (part) => part[0] + "_".repeat(part.length - 1));
}

function splitAt(text, operator) {
  let start = 0;
  const cut = (end, length = 0) => {
    const part = text.slice(start, end).trim();
    start = end + length;
    return part;
  };
  return [...[...masked(text).matchAll(operator)].map((it) => cut(it.index, it[0].length)), cut(text.length)];
}

function isUnfinished(text) {
  const bare = text.replace(QUOTED_OR_COMMENT, "");
  return /['"]|(?:\\|\||&&)\s*$/.test(bare) || bare.split("{").length > bare.split("}").length;
}

/**
 * Each command's `stages`, which pipes join, and its `comment`. In a `console` block a command follows `$ `, and the
 * lines up to the next one are what is `shown` of its output.
 */
export function commands(block, language = "sh") {
  const entries = [];
  for (const line of block.trimEnd().split("\n")) {
    const last = entries.at(-1);
    if (last && isUnfinished(last.text)) {
      last.text += `\n${line}`;
    } else if (language !== "console" || line.startsWith("$ ")) {
      entries.push({ text: line.replace(/^\$ /, ""), shown: [] });
    } else {
      last.shown.push(line);
    }
  }
  return entries.flatMap(({ text, shown }) => {
    const [code, comment = ""] = splitAt(text.replaceAll("\\\n", ""), /(?<!\S)#/g);
    const list = splitAt(code, /&&/g).filter(Boolean);
    return list.map((command, index) => ({
      stages: splitAt(command, /\|/g),
      ...(index === list.length - 1 ? { comment, shown: shown.join("\n").trim() } : { comment: "", shown: "" }),
    }));
  });
}

/** A stage without the variables before it, and the file that it is redirected to. */
export function unwrapped(stage) {
  const [command, file] = splitAt(stage.replace(/^(?:[A-Z_]+=\S+ +)+/, ""), />>?/g);
  return { command, file };
}
