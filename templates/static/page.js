// What any page may have: a progress bar, an upload, a recorder, a video with hands, a score.
import { drawHands } from "./hands.js";
import { showNotation } from "./notation.js";
import { offerPractice } from "./practice.js";
import { toggleRecorder } from "./recorder.js";

function followProgress(card) {
  const address = new URL(card.dataset.progress, location);
  address.protocol = address.protocol.replace("http", "ws");
  const socket = new WebSocket(address);
  socket.onmessage = ({ data }) => {
    const { state, progress } = JSON.parse(data);
    card.querySelector("progress").value = progress;
    if (state === "done" || state === "failed") location.reload();
  };
  socket.onclose = () => setTimeout(() => followProgress(card), 3000);
}

function watchUpload(form) {
  for (const input of form.querySelectorAll("[data-most-bytes]")) {
    const most = Number(input.dataset.mostBytes);
    const refusal = interpolate(gettext("This file is larger than the limit of %s MB."), [most / 1e6]);
    input.onchange = () => input.setCustomValidity(input.files[0]?.size > most ? refusal : "");
  }
  const button = form.querySelector("button:not([type=button])"), label = button.textContent;
  form.onsubmit = () => { Object.assign(button, { disabled: true, textContent: gettext("Sending…") }); };
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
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
