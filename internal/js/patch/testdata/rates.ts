export let rate = 1;
export function raise(): void {
  rate++;
}
