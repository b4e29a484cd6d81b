// Puts the engraved score in the page, once, so that its notes can be coloured.
const loading = new Map();

async function load(holder) {
  const text = await (await fetch(holder.dataset.notation)).text();
  // The page's policy allows no inline style, so the engraver's goes into a sheet of its own.
  const STYLE = /<style[^>]*>(.*?)<\/style>/gs, sheet = new CSSStyleSheet();
  sheet.replaceSync([...text.matchAll(STYLE)].map(([, rules]) => rules.replaceAll("&gt;", ">")).join("\n"));
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  holder.append(new DOMParser().parseFromString(text.replace(STYLE, ""), "image/svg+xml").documentElement);
}

export function showNotation(holder) {
  if (!loading.has(holder)) loading.set(holder, load(holder));
  return loading.get(holder);
}
