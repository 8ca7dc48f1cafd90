let count = 0;
let counting = true;
const more = () => counting;
while (more()) {
  count++; // count
}
console.log(count);
