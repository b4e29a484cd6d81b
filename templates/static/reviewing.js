// A teacher's keys: a whole review needs no mouse.
const one = (selector) => document.querySelector(selector);
let place = -1;
const current = () => document.querySelectorAll("#findings > li:not(.none)")[place];

function move(step) {
  place = Math.max(0, Math.min(place + step, document.querySelectorAll("#findings .finding").length - 1));
  const finding = current()?.querySelector(".finding");
  finding?.focus();
  finding?.click();
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  d: () => current()?.querySelector("[value=dismissed]")?.click(),
  m: () => one("#review [name=mark]").select(),
  c: () => one("#new-comment").focus(),
  p: () => one("#take")?.[one("#take").paused ? "play" : "pause"](),
  a: () => one("[data-key=a]").click(),
  r: () => one("[data-key=r]").click(),
};

document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key === "Escape" && isTyping) event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.repeat || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
});
document.addEventListener("focusin", ({ target }) => {
  const row = target.closest("#findings > li");
  if (row) place = [...row.parentNode.children].indexOf(row);
});
// A dismissed finding moves to the end, so the next one takes its place.
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.requestConfig.formData.get("verdict") === "dismissed") current()?.querySelector(".finding").focus({ preventScroll: true });
});
