// Sends a form's recording in parts, going on from where it was after a broken connection.
const PART_BYTES = 2e6, RETRY_MS = 2000, PATIENCE_MS = 120e3;

// Tries until the server answers. Throws what it says if it refuses.
async function ask(method, address, form, fields, onTrouble) {
  const body = new FormData();
  for (const [name, value] of Object.entries(fields)) if (value !== undefined) body.set(name, value);
  const headers = { "X-CSRFToken": form.csrfmiddlewaretoken.value };
  for (;;) {
    const answer = await fetch(address, { method, headers, body, signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
    const text = await answer?.text().catch(() => null);
    if (text && answer.ok) return JSON.parse(text);
    if (text && ((answer.status < 500 && answer.status !== 429) || answer.status === 507)) {
      throw new Error(answer.headers.get("Content-Type").includes("json") ? Object.values(JSON.parse(text)).flat().join(" ") : text);
    }
    onTrouble();
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function sendInParts(form, file, tell) {
  const waiting = () => tell(gettext("Waiting for the connection…"));
  const people = JSON.parse(document.getElementById("people")?.textContent ?? "{}");
  const purpose = { assignment: form.dataset.assignment, pupil: people[form.pupil?.value] };
  // The file's own name stays here: it often holds a child's.
  let upload = await ask("POST", "/api/uploads/", form, { size: file.size, label: file.lastModified, ...purpose }, waiting);
  while (upload.received < file.size) {
    tell(interpolate(gettext("Sending… %s%"), [Math.floor(100 * upload.received / file.size)]));
    const content = file.slice(upload.received, upload.received + PART_BYTES);
    // Read here, so that a file that has gone isn't taken for a lost connection.
    upload = await ask("PUT", `/api/uploads/${upload.id}/part/`, form, { start: upload.received, content: new Blob([await content.arrayBuffer()]) }, waiting);
  }
  return upload.id;
}

export function watchUpload(form) {
  for (const input of form.querySelectorAll("[data-most-bytes]")) {
    const most = Number(input.dataset.mostBytes);
    const refusal = interpolate(gettext("This file is larger than the limit of %s MB."), [most / 1e6]);
    input.onchange = () => input.setCustomValidity(input.files[0]?.size > most ? refusal : "");
  }
  const button = form.querySelector("button:not([type=button])"), label = button.textContent;
  const tell = (text) => Object.assign(button, { disabled: text !== label, textContent: text });
  const input = form.querySelector("[data-resumes]"), sent = document.createElement("input"), trouble = document.createElement("p");
  form.onsubmit = async (event) => {
    tell(gettext("Sending…"));
    if (!input?.files[0]?.size) return;
    event.preventDefault();
    trouble.remove();
    try {
      form.append(Object.assign(sent, { type: "hidden", name: input.name, value: await sendInParts(form, input.files[0], tell) }));
      input.disabled = true;
      form.submit();
    } catch (error) {
      button.before(Object.assign(trouble, { role: "alert", textContent: error.message }));
      tell(label);
    }
  };
  addEventListener("pageshow", () => {
    tell(label);
    sent.remove();
    if (input) input.disabled = false;
  });
}
