// What any page may have: a progress bar, an upload, a video with hands, a score.
import { drawHands } from "./hands.js";
import { showNotation } from "./notation.js";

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
    input.onchange = () => input.setCustomValidity(
      input.files[0]?.size > most ? `This file is larger than the limit of ${most / 1e6} MB.` : "",
    );
  }
  const button = form.querySelector("button"), label = button.textContent;
  form.onsubmit = () => { Object.assign(button, { disabled: true, textContent: "Sending…" }); };
  addEventListener("pageshow", () => Object.assign(button, { disabled: false, textContent: label }));
}

document.querySelectorAll("[data-progress]").forEach(followProgress);
document.querySelectorAll("form[enctype]").forEach(watchUpload);
document.querySelectorAll("[data-hands]").forEach(drawHands);
document.querySelectorAll("[data-notation]").forEach(showNotation);
