/** Replaces `oldCount` items from `oldFirst` with `newCount` from `newFirst`. */
export interface Hunk {
  oldFirst: number;
  oldCount: number;
  newFirst: number;
  newCount: number;
}

/** Compares an item of the old sequence with one of the new. */
type Equal = (oldIndex: number, newIndex: number) => boolean;

/** The parts of two sequences that are left to compare. */
interface Span {
  oldFirst: number;
  oldEnd: number;
  newFirst: number;
  newEnd: number;
}

const editsPerRound = 512;

/** Merges the hunk with the last one if they are adjacent. */
function append(hunks: Hunk[], oldFirst: number, oldCount: number, newFirst: number, newCount: number): void {
  const last = hunks.at(-1);
  if (last && last.oldFirst + last.oldCount === oldFirst) {
    last.oldCount += oldCount;
    last.newCount += newCount;
  } else {
    hunks.push({ oldFirst, oldCount, newFirst, newCount });
  }
}

function countEdits(hunks: readonly Hunk[]): number {
  return hunks.reduce((count, hunk) => count + Math.max(hunk.oldCount, hunk.newCount), 0);
}

function diffAtEqualIndices({ oldFirst, oldEnd, newFirst, newEnd }: Span, equal: Equal, hunks: Hunk[]): Hunk[] {
  for (; oldFirst < oldEnd && newFirst < newEnd; oldFirst++, newFirst++) {
    if (!equal(oldFirst, newFirst)) append(hunks, oldFirst, 1, newFirst, 1);
  }
  if (oldFirst < oldEnd || newFirst < newEnd) append(hunks, oldFirst, oldEnd - oldFirst, newFirst, newEnd - newFirst);
  return hunks;
}

/** One round of Myers's algorithm. It advances `span` as far as it gets, and returns the comparisons that are left. */
function search(span: Span, equal: Equal, maxEdits: number, comparisons: number, hunks: Hunk[]): number {
  const { oldFirst, oldEnd, newFirst, newEnd } = span;
  /** By edits and erasures: the furthest old index. */
  const reached: number[][] = [];
  const newIndexOf = (oldIndex: number, edits: number, erasures: number): number =>
    oldIndex - oldFirst + newFirst + edits - 2 * erasures;
  const lastStep = (edits: number, erasures: number): [isErasure: boolean, oldIndex: number] => {
    const before = reached[edits - 1]!;
    const isErasure = erasures === edits || (erasures !== 0 && before[erasures - 1]! >= before[erasures]!);
    return [isErasure, isErasure ? before[erasures - 1]! + 1 : before[erasures]!];
  };
  const goesOn = (): boolean => comparisons > 0 && (span.oldFirst !== oldEnd || span.newFirst !== newEnd);

  let best = { edits: 0, erasures: 0 };
  for (let edits = 0; edits <= maxEdits && goesOn(); edits++) {
    reached.push([]);
    for (let erasures = 0; erasures <= edits && goesOn(); erasures++) {
      let oldIndex = edits === 0 ? oldFirst : lastStep(edits, erasures)[1];
      let newIndex = newIndexOf(oldIndex, edits, erasures);
      for (comparisons--; oldIndex < oldEnd && newIndex < newEnd && equal(oldIndex, newIndex); comparisons--) {
        oldIndex++;
        newIndex++;
      }
      reached[edits]!.push(oldIndex);
      if (oldIndex > oldEnd || newIndex > newEnd || oldIndex + newIndex <= span.oldFirst + span.newFirst) continue;
      span.oldFirst = oldIndex;
      span.newFirst = newIndex;
      best = { edits, erasures };
    }
  }

  const steps: [number, number, number, number][] = [];
  for (let { edits, erasures } = best; edits !== 0; edits--) {
    const [isErasure, oldIndex] = lastStep(edits, erasures);
    const newIndex = newIndexOf(oldIndex, edits, erasures);
    steps.push(isErasure ? [oldIndex - 1, 1, newIndex, 0] : [oldIndex, 0, newIndex - 1, 1]);
    if (isErasure) erasures--;
  }
  for (const step of steps.reverse()) append(hunks, ...step);
  return comparisons;
}

/** Finds few edits that turn one sequence into another, in linear time. */
export function diffSequences(oldLength: number, newLength: number, equal: Equal): Hunk[] {
  const span: Span = { oldFirst: 0, oldEnd: oldLength, newFirst: 0, newEnd: newLength };
  const bothHaveItems = (): boolean => span.oldFirst < span.oldEnd && span.newFirst < span.newEnd;
  while (bothHaveItems() && equal(span.oldFirst, span.newFirst)) span.newFirst = ++span.oldFirst;
  for (; bothHaveItems() && equal(span.oldEnd - 1, span.newEnd - 1); span.newEnd--) span.oldEnd--;

  const aligned = diffAtEqualIndices(span, equal, []);
  const edits = countEdits(aligned);
  if (edits <= 1 || !bothHaveItems()) return aligned;
  // The search is quadratic in its edits, so it goes in rounds. Setting an item takes an erasure and an insertion.
  const found: Hunk[] = [];
  let comparisons = 32 * (span.oldEnd - span.oldFirst + span.newEnd - span.newFirst);
  for (let left = 2 * edits - 1; left > 0 && comparisons > 0 && bothHaveItems(); left -= editsPerRound)
    comparisons = search(span, equal, Math.min(left, editsPerRound), comparisons, found);
  return countEdits(diffAtEqualIndices(span, equal, found)) < edits ? found : aligned;
}
