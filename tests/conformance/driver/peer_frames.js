import { show } from './protos.js';

const byRow = (left, right) => Number(left.entity - right.entity) || left.component - right.component;

/** A PeerFrame without what a client is free to choose. It changes its argument. */
export function showPeerFrame(peerFrame) {
  // The server drops a second answer, so the client need not.
  const isFirst = (answer, index, all) =>
    all.findIndex(({ id, group }) => id === answer.id && group === answer.group) === index;
  peerFrame.answers = peerFrame.answers.filter(isFirst);
  const { writes, emissions, answers, releases, requests } = peerFrame;
  writes.sort(byRow);
  releases.sort(byRow);
  const groups = [0];
  for (const item of [...writes, ...emissions, ...answers, ...requests]) {
    if (!groups.includes(item.group)) groups.push(item.group);
    item.group = groups.indexOf(item.group);
  }
  for (const write of writes) write.systems = 0;
  for (const answer of answers) answer.system = 0;
  for (const request of requests) request.deadlineMs = 0n;
  peerFrame.pauseMs = 0;
  return show(peerFrame);
}
