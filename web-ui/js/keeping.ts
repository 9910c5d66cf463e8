/**
 * The address, the history and the browser's storage. src/keeping.rs is the other end.
 *
 * Each work that the user has edited is a record of its own, and an entry of the history names the record that it shows.
 * So a link or an example never writes over anything, and Back returns to what was there.
 */

import { createStore, del, entries, update } from "idb-keyval";
import { unpack } from "./link.ts";

type Arrival = { example?: string; json?: string; own?: boolean; blank?: boolean; problem?: string };
/** What an entry of the history holds: a record's id, or an example or link with its settings changed. */
type Entry = { kept?: string; json?: string; example?: string } | null;
/** Stored, so fields are only added. */
type Kept = { title: string; time: number; json: string };
/** The record that this tab writes to, as this tab last saw it. */
type Slot = { id: string; seen?: Kept };

const store = createStore("podfit", "works");

let slot: Slot | undefined;
let arrivals = 0;
/** The page still shows the work of another entry. */
let isArriving = true;
let onArrival: (arrival: Arrival) => void = () => {};
let writing: Promise<unknown> = Promise.resolve();

export function watchAddress(listener: (arrival: Arrival) => void): void {
  onArrival = listener;
  window.addEventListener("popstate", arrive);
  arrive();
}

async function arrive(): Promise<void> {
  const turn = ++arrivals;
  isArriving = true;
  await writing;
  const [arrival, found] = await destination(history.state, location.hash.slice(1));
  if (turn === arrivals) {
    [slot, isArriving] = [found, false];
    if (found) {
      history.replaceState({ kept: found.id }, "", bareAddress());
    }
    onArrival(arrival);
  }
}

async function destination(entry: Entry, fragment: string): Promise<[Arrival, Slot?]> {
  if (entry?.json) {
    return [{ json: entry.json, example: entry.example }];
  }
  if (fragment === "new") {
    return [{ blank: true }];
  }
  if (fragment.startsWith("example=")) {
    return [{ example: fragment.slice("example=".length) }];
  }
  const link = fragment ? await unpack(fragment) : undefined;
  if (link && "json" in link) {
    return [link];
  }
  const problem = link && `This link cannot be opened: ${link.reason}.`;
  const records = await latestFirst();
  const id = entry?.kept ?? records[0]?.[0];
  const seen = records.find(([other]) => other === id)?.[1];
  return id !== undefined && seen
    ? [
        { json: seen.json, own: true, problem },
        { id, seen },
      ]
    : [{ problem }];
}

export async function keepOwn(json: string, title: string): Promise<void> {
  if (!slot) {
    slot = { id: newId() };
    name(slot);
  }
  const target = slot;
  const written = writing.then(() => write(target, { title, time: Date.now(), json }));
  writing = written.catch(() => {});
  await written;
}

async function write(target: Slot, record: Kept): Promise<void> {
  if (target.seen?.json === record.json) {
    return;
  }
  let isTaken = false;
  const replace = (stored: Kept | undefined): Kept => {
    isTaken = stored !== undefined && stored.time !== target.seen?.time;
    return stored && isTaken ? stored : record;
  };
  await update(target.id, replace, store);
  if (isTaken) {
    // Another tab has changed the record, and both versions are worth keeping.
    Object.assign(target, { id: newId(), seen: undefined });
    name(target);
    return write(target, record);
  }
  target.seen = record;
}

/** Makes the entry of the history name the record. */
function name(target: Slot): void {
  if (target === slot && !isArriving) {
    history.replaceState({ kept: target.id }, "", bareAddress());
  }
}

export function keepVisit(json: string, example: string | undefined): void {
  try {
    if (!isArriving) {
      history.replaceState({ json, example }, "");
    }
  } catch {
    // Too large for the history. A reload then opens the link or the example as it first was.
  }
}

export function startAnother(): void {
  slot = undefined;
  history.pushState(null, "", bareAddress());
}

export async function listKept(): Promise<{ id: string; title: string; when: string; open: boolean }[]> {
  await writing;
  const format = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
  const records = await latestFirst();
  return records.map(([id, { title, time }]) => ({ id, title, when: format.format(time), open: id === slot?.id }));
}

export function openKept(id: string): void {
  if (id !== slot?.id) {
    history.pushState({ kept: id }, "", bareAddress());
    arrive();
  }
}

export async function forgetKept(id: string): Promise<void> {
  await writing;
  await del(id, store).catch(() => {});
  if (id === slot?.id) {
    location.replace("#new");
  }
}

async function latestFirst(): Promise<[string, Kept][]> {
  try {
    return (await entries<string, Kept>(store)).sort(([, a], [, b]) => b.time - a.time);
  } catch {
    // Storage is turned off. The first save says so.
    return [];
  }
}

function bareAddress(): string {
  return location.pathname + location.search;
}

function newId(): string {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}
