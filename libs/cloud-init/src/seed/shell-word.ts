export function shellWord(text: string): string {
  return `'${text.split("'").join(`'\\''`)}'`;
}
