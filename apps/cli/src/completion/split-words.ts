/** A command line's words as a shell reads them, with nothing expanded. The last is the one being typed, maybe empty. */
export function splitWords(line: string): string[] {
  const words: string[] = [];
  let word: string | undefined;
  // A quote may still be open at the end.
  for (const [piece, space, single, double, escaped] of line.matchAll(PIECES)) {
    if (space === undefined) {
      word = (word ?? '') + (single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? piece);
    } else if (word !== undefined) {
      words.push(word);
      word = undefined;
    }
  }
  return [...words, word ?? ''];
}

const PIECES = /(\s|\\\n)|'([^']*)'?|"((?:\\.|[^"])*)"?|\\(.?)|./gs;
