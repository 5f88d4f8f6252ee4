// Light or dark. This runs before the page is drawn, so that a kept choice does not flash.
{
  const KEY = "mediaconform-theme";
  const { dataset } = document.documentElement;
  const withStorage = (use) => {
    try {
      return use(localStorage);
    } catch {
      // A sandboxed frame has no storage. The choice then lasts until the page is left.
    }
  };

  const kept = withStorage((storage) => storage.getItem(KEY));
  if (kept === "light" || kept === "dark") dataset.theme = kept;

  addEventListener("click", ({ target }) => {
    if (target.id !== "theme") return;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    dataset.theme = (dataset.theme ?? system) === "dark" ? "light" : "dark";
    // To choose what the system has is to follow the system again.
    withStorage((storage) => (dataset.theme === system ? storage.removeItem(KEY) : storage.setItem(KEY, dataset.theme)));
  });
}
