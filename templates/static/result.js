// The result page: each finding, wherever it is shown, plays its spot and then the teacher's.
import { get } from "./api.js";
import { showCurves } from "./curves.js";
import { showNotation } from "./notation.js";
import { showPitch } from "./pitch.js";
import { drawRoll } from "./roll.js";
import { playSpot, wake } from "./spots.js";
import { offerTogether } from "./together.js";

const SECONDS_BEFORE = 1.2, SECONDS_AFTER = 1.5, LONGEST_SPOT = 6;
const byId = (id) => document.getElementById(id);
const result = JSON.parse(byId("result").textContent);
const notes = await get(`/api/takes/${result.take}/notes/`);
const take = { media: byId("take"), notes: notes.take };
const teacher = { media: byId("reference"), notes: notes.reference };
const stopTogether = byId("together") && offerTogether(byId("together"), take.media, teacher.media, result.passages);
let taps = 0;

async function compare({ time, end, reference_time }) {
  const length = Math.min(end - time, LONGEST_SPOT) + SECONDS_AFTER, tap = ++taps;
  stopTogether?.();
  [take, teacher].forEach(({ media }) => wake(media));
  byId("now-playing").textContent = gettext("Playing this try…");
  if (await playSpot(take, time - SECONDS_BEFORE, time + length) && reference_time !== null) {
    byId("now-playing").textContent = gettext("Playing how it goes…");
    await playSpot(teacher, reference_time - SECONDS_BEFORE, reference_time + length);
  }
  if (tap === taps) byId("now-playing").textContent = "";
}

document.addEventListener("click", ({ target }) => {
  const { time, end, referenceTime } = target.closest(".finding")?.dataset ?? {};
  if (time) compare({ time: +time, end: +end, reference_time: referenceTime ? +referenceTime : null });
});
byId("curves")?.addEventListener("toggle", () => showCurves(byId("curves"), result), { once: true });

const share = (time) => `${100 * Math.min(1, time / result.duration)}%`;
for (const finding of result.findings) {
  const marker = Object.assign(document.createElement("button"), {
    className: finding.group, tabIndex: -1, title: finding.message, onclick: () => compare(finding),
  });
  marker.style.left = share(finding.time);
  byId("timeline")?.append(marker);
}
take.media?.addEventListener("timeupdate", () => byId("timeline").style.setProperty("--now", share(take.media.currentTime)));

if (byId("roll")) {
  drawRoll(byId("roll"), result, notes, (note, finding) => take.media && showPitch(byId("pitch"), result, note, finding));
}

for (const holder of document.querySelectorAll("[data-notation]")) {
  await showNotation(holder);
  for (const finding of result.findings.filter(({ note_id }) => note_id)) {
    const note = byId(finding.note_id);
    if (note && !note.classList.contains("notes")) {
      note.setAttribute("class", `note found ${finding.group}`);
      note.onclick = () => compare(finding);
    }
  }
}
