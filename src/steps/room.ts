/** Says whether each size still fits in `total`, and takes the room if so. A smaller one may fit after a refusal. */
export function roomFor(total: number): (size: number) => boolean {
  let left = total;
  return (size) => {
    if (size > left) return false;
    left -= size;
    return true;
  };
}
