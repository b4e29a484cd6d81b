export const get = async (address) => (await fetch(address)).json();

export function socketTo(path) {
  const address = new URL(path, location);
  address.protocol = address.protocol.replace("http", "ws");
  return new WebSocket(address);
}

// Resolves to what to tell the person.
export async function put(address, ...bodies) {
  const headers = { "Content-Type": "application/json", "X-CSRFToken": document.querySelector("[name=csrfmiddlewaretoken]").value };
  const answers = await Promise.all(bodies.map((body) => fetch(address, { method: "PUT", headers, body: JSON.stringify(body) }).catch(() => null)));
  return answers.every((answer) => answer?.ok) ? gettext("Saved.") : gettext("That couldn't be saved. Please try again.");
}
