// Three things that Streamlit has no option for.
if (!window.raterboardListens) {
  window.raterboardListens = true;

  // Enter in one of a form's boxes presses its button. `fields.py` gives both their keys.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    const box = event.target.closest(".stTextInput")?.closest("[class*=st-key-field-]");
    if (!box || event.target.tagName !== "INPUT") return;
    const form = box.className.match(/st-key-field-([a-z]+)/)[1];
    // The box has to send what was typed first.
    setTimeout(() => document.querySelector(`.st-key-apply-${form} button`)?.click());
  });

  // A change of page cancels what was typed or applied just before it, so the link waits its turn.
  const LONGEST_WAIT_MS = 2000;
  let taken = null; // a promise, while the page has yet to answer
  const waitForAnswer = () => {
    const app = document.querySelector("[data-test-script-state]");
    const own = new Promise((resolve) => {
      const watch = new MutationObserver(() => {
        if (app.dataset.testScriptState === "notRunning") end();
      });
      const end = () => {
        watch.disconnect();
        if (taken === own) taken = null;
        resolve();
      };
      watch.observe(app, { attributeFilter: ["data-test-script-state"] });
      setTimeout(end, LONGEST_WAIT_MS);
    });
    taken = own;
  };
  document.addEventListener("change", (event) => {
    if (event.target.closest("[class*=st-key-field-], [class*=st-key-policy-]")) waitForAnswer();
  }, true);
  document.addEventListener("click", (event) => {
    if (event.target.closest("[class*=st-key-apply-]")) waitForAnswer();
    const link = event.target.closest("[data-testid=stSidebarNavLink]");
    if (!link || !taken) return;
    event.preventDefault();
    event.stopPropagation();
    // If it was refused, the user has to see why.
    taken.then(() => document.querySelector(".st-key-refused") || link.click());
  }, true);

  // Streamlit closes its menu on a phone, but leaves it over the page in any other narrow window.
  document.addEventListener("click", (event) => {
    if (window.innerWidth > 768 || !event.target.closest("[data-testid=stSidebarNavLink]")) return;
    const button = "[data-collapsed=false] [data-testid=stSidebarCollapseButton] button";
    setTimeout(() => document.querySelector(button)?.click());
  });
}
