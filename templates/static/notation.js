// Puts the engraved score in the page, once, so that its notes can be coloured.
const loading = new Map();

async function load(holder) {
  const text = await (await fetch(holder.dataset.notation)).text();
  holder.append(new DOMParser().parseFromString(text, "image/svg+xml").documentElement);
}

export function showNotation(holder) {
  if (!loading.has(holder)) loading.set(holder, load(holder));
  return loading.get(holder);
}
