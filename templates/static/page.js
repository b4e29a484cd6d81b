// What any page may have: a progress bar, an upload, a recorder, a video with hands, a score.
import { socketTo } from "./api.js";
import { drawHands } from "./hands.js";
import { showNotation } from "./notation.js";
import { offerPractice } from "./practice.js";
import { toggleRecorder } from "./recorder.js";
import { watchUpload } from "./uploading.js";

function followProgress(card) {
  const socket = socketTo(card.dataset.progress);
  socket.onmessage = ({ data }) => {
    const { state, progress } = JSON.parse(data);
    card.querySelector("progress").value = progress;
    if (state === "done" || state === "failed") location.reload();
  };
  socket.onclose = () => setTimeout(() => followProgress(card), 3000);
}

function guessZone(form) {
  const zone = form.time_zone, own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!form.school.value && [...zone.options].some(({ value }) => value === own)) zone.value = own;
}

// On the document, so that what htmx swaps in works too.
const player = () => document.getElementById(document.getElementById("comments") ? "take" : "reference");
const CLICKS = {
  "[data-print]": () => print(),
  "[data-confirm]": (button, event) => confirm(button.dataset.confirm) || event.preventDefault(),
  "[data-now]": (button) => { button.form[button.dataset.now].value = player()?.currentTime.toFixed(2) ?? ""; },
  "[data-seek]": (button) => { player().currentTime = +button.dataset.seek; player().play(); player().scrollIntoView({ block: "nearest" }); },
  "[data-recorder] button": (button) => toggleRecorder(button.closest("[data-recorder]")),
};
document.addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(CLICKS)) {
    const button = event.target.closest(selector);
    if (button) act(button, event);
  }
});
for (const trouble of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(trouble, () => alert(gettext("That couldn't be saved. Please try again.")));
}

const each = (selector, act) => document.querySelectorAll(selector).forEach(act);
each("[data-progress]", followProgress);
each("form[enctype]", watchUpload);
each("[data-guess-zone]", guessZone);
each("[data-hands]", drawHands);
each("[data-notation]", showNotation);
each("[data-practice]", offerPractice);
// Behind a proxy, only the browser knows that the address is https.
each("[data-origin]", (span) => { span.textContent = location.origin; });
