const rate = 2; // first

export function tax({ sum }) {
  return sum * rate; // tax
}
