import { UsageError } from '../errors.js';
import type { Constraint, Interest } from '../generated/mayfly/standard.mayfly.js';

function requireNotNegative(numbers: Record<string, number | undefined>): void {
  for (const [name, number = 0] of Object.entries(numbers)) {
    if (!(number >= 0)) throw new UsageError(`${name} must be 0 or more, and is ${number}`);
  }
}

function checkConstraint({ sphere, cylinder, box, allOf = [], anyOf = [], noneOf = [] }: Partial<Constraint>): void {
  requireNotNegative({
    "a sphere's radius": sphere?.radius,
    "a cylinder's radius": cylinder?.radius,
    "a box's size.x": box?.size?.x,
    "a box's size.y": box?.size?.y,
    "a box's size.z": box?.size?.z,
  });
  for (const part of [...allOf, ...anyOf, ...noneOf]) checkConstraint(part);
}

/** Throws UsageError for queries that the server would refuse. */
export function checkInterest({ queries = [] }: Interest): void {
  for (const { maxRate, margin, weight, constraint = {} } of queries) {
    requireNotNegative({ "a query's maxRate": maxRate, "a query's margin": margin, "a query's weight": weight });
    checkConstraint(constraint);
  }
}
