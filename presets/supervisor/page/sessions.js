// The list of sessions, and the heading of the chosen one.

import { askForCorrection, askToKill, pauseOrResume, prefer } from "./actions.js";
import { Rows, ago, byId, dollars, dotted, element, fill, fromTemplate, offer, plural, setText } from "./widgets.js";

const MEANINGS = {
  running: "Its hook answers, so it can be paused and corrected.",
  paused: "Its process is stopped. A command that it had started runs on.",
  blocked: "Its process runs, but the hook refuses its calls until you resume it.",
  suspended: "Its process was stopped from outside, as by Ctrl-Z.",
  unconfirmed: "It wrote lately, but the plugin's hook has not run in it, so it cannot be paused.",
  quiet: "It has not written for 30 minutes. Whether it is still open is unknown.",
  ended: "Its process is gone, or has moved on to another session.",
  unknown: "The supervisor cannot be asked.",
};
const PAUSE_ON_FILE = "It is not paused. A pause on file would refuse its calls if its hook ran: Resume drops that.";
const nameOf = (session) => session.name || "No transcript yet";
let savesUnderWay = 0;

export const isPaused = (session) => session.state === "paused" || session.state === "blocked";

function showState(parent, session) {
  fill(parent, { ".name": nameOf(session), ".state": session.state });
  parent.querySelector(".state").className = `state ${session.state}`;
  const canHold = session.state !== "unknown" && (session.hold || session.hooked);
  offer(parent.querySelector(".hold"), session.hold ? "Resume" : "Pause", () => pauseOrResume(session), canHold);
  parent.classList.toggle("no-hold", !canHold);
}

function matches(session, words) {
  const facts = [session.project, session.branch, session.id, session.state, isPaused(session) && "paused"];
  const text = dotted(...facts).toLowerCase();
  return words.every((word) => text.includes(word));
}

export class SessionList {
  constructor(choose) {
    const build = (item) => (item.id ? fromTemplate("session-row") : element("h3", "group", item.key));
    this.rows = new Rows(byId("session-list"), build, (row, session) => this.#update(row, session));
    this.choose = choose;
  }

  // Open sessions go by name, so that one does not move when it writes or is paused. Those that can be paused are first.
  show(sessions, chosen, rearrange) {
    const words = byId("session-search").value.toLowerCase().split(/\s+/);
    const known = sessions.map((session) => ({ ...session, key: session.id }));
    const found = known.filter((session) => matches(session, words));
    const open = found.filter((session) => session.open || session.hold);
    const earlier = found.filter((session) => !open.includes(session));
    open.sort((a, b) => b.hooked - a.hooked || a.name.localeCompare(b.name) || a.id.localeCompare(b.id));
    this.chosen = chosen;
    const items = [...open, ...(earlier.length ? [{ key: "Ended or quiet" }] : []), ...earlier];
    const waiting = this.rows.show(items, !rearrange && this.rows.isAimedAt, known).filter((item) => item.id);
    const all = plural(sessions.length, "session");
    setText(byId("session-tally"), found.length < sessions.length ? `${found.length} of ${all}` : all);
    setText(byId("new-sessions"), `Show ${plural(waiting.length, "new session")}`);
    byId("new-sessions").hidden = !waiting.length;
  }

  #update(row, session) {
    const [pick, count] = [row.querySelector(".pick"), row.querySelector(".count")];
    showState(row, session);
    fill(row, {
      ".about": dotted(session.id.slice(0, 8), session.seen && ago(session.seen), session.branch),
      ".count": plural(session.flag_count, "flag"),
    });
    count.className = `count ${session.high_count ? "high" : session.flag_count ? "medium" : "none"}`;
    count.title = `${session.high_count} high; false alarms are not counted`;
    pick.title = session.project;
    pick.onclick = count.onclick = () => this.choose(session.id);
    pick.setAttribute("aria-current", session.id === this.chosen);
  }
}

export function showSession(session, cost) {
  const heading = byId("session");
  const spent = cost.session.find((share) => share.name === session.id)?.dollars ?? 0;
  const isKnown = session.state !== "unknown";
  showState(heading, session);
  fill(heading, {
    ".place": dotted(session.project, session.branch, session.id),
    ".meaning": isKnown && session.hold && !isPaused(session) ? PAUSE_ON_FILE : MEANINGS[session.state],
    ".facts": dotted(
      session.undelivered && `${plural(session.undelivered, "correction")} undelivered`,
      session.unread && `${plural(session.unread, "line")} not understood`,
      plural(session.calls, "call"),
      `${dollars(spent)} of triage in ${cost.days.length} days`,
      session.seen && `wrote ${ago(session.seen)}`,
      session.pid && `process ${session.pid}`),
  });
  for (const line of heading.querySelectorAll("p")) line.title = line.textContent;
  offer(heading.querySelector(".correct"), "Correct\u2026", () => askForCorrection(session), isKnown && session.open);
  offer(heading.querySelector(".kill"), "Kill\u2026", () => askToKill(session), isKnown && Boolean(session.pid));
  showPreference(heading.querySelector(".preference"), session);
}

// Except while a choice is being saved, the menu shows what is stored.
function showPreference(menu, session) {
  const showStored = () => {
    if (!savesUnderWay && menu.value !== menu.dataset.stored) menu.value = menu.dataset.stored;
  };
  menu.dataset.stored = session.preference;
  showStored();
  menu.onchange = async () => {
    savesUnderWay += 1;
    await prefer(session, menu.value);
    savesUnderWay -= 1;
    showStored();
  };
}
