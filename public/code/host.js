// What passes between the page and a deck or course page around it. It listens from the start,
// since a deck speaks before the app is ready. All that goes out is "ready" and a clicker's keys.
(function () {
  "use strict";

  const isFramed = window.parent !== window;
  /** @type {Record<string, string>} As reveal.js names them. */
  const MOVES = {
    PageDown: "next",
    PageUp: "prev",
    ArrowRight: "right",
    ArrowLeft: "left",
    ArrowDown: "down",
    ArrowUp: "up",
    " ": "next",
  };

  let isInView = !isFramed;
  let isSlideLeft = false;
  let cameByPointer = false;
  /** @type {(isSeen: boolean) => void} */
  let onSight = () => {};
  /** @type {(string | undefined)[]} */
  const early = [];
  /** @type {(fragment: string | undefined) => void} */
  let onSettings = (fragment) => void early.push(fragment);

  const isSeen = () => isInView && !isSlideLeft;

  window.pcaplab.whenSeen = () =>
    new Promise((resolve) => {
      onSight = (isNowSeen) => isNowSeen && resolve();
      onSight(isSeen());
    });

  window.pcaplab.listenToHost = (sightListener, settingsListener) => {
    onSight = sightListener;
    onSettings = settingsListener;
    onSight(isSeen());
    early.splice(0).forEach((fragment) => onSettings(fragment));
    if (isFramed) window.parent.postMessage({ pcaplab: "ready" }, "*");
  };

  if (!isFramed) return;

  new IntersectionObserver((entries) => {
    isInView = entries[entries.length - 1].isIntersecting;
    onSight(isSeen());
  }).observe(document.documentElement);

  addEventListener("message", ({ source, data }) => {
    if (source !== window.parent) return;
    if (data === "slide:start" || data === "slide:stop") {
      isSlideLeft = data === "slide:stop";
      onSight(isSeen());
    } else if (data?.pcaplab === "set") {
      onSettings(new URLSearchParams(data.settings).toString());
    } else if (data?.pcaplab === "reset") {
      onSettings(undefined);
    }
  });

  addEventListener("pointerdown", () => (cameByPointer = true), true);

  /**
   * Whoever tabbed to a control means to use its keys. After a click, they are the clicker's.
   * @param {KeyboardEvent} event
   */
  function isForTheDeck({ key, target }) {
    if (key.startsWith("Page")) return true;
    if (!(target instanceof Element) || target === document.body) return true;
    return cameByPointer && !target.matches("input[type=text], textarea");
  }

  addEventListener(
    "keydown",
    (event) => {
      if (event.key === "Tab") cameByPointer = false;
      const isPlain = !event.altKey && !event.ctrlKey && !event.metaKey;
      const isWidget = document.querySelector(".app:not(.embedded)") === null;
      if (!(event.key in MOVES) || !isPlain || !isWidget || !isForTheDeck(event)) return;
      event.preventDefault();
      event.stopPropagation();
      window.parent.postMessage(JSON.stringify({ method: MOVES[event.key], args: [] }), "*");
    },
    true,
  );
})();
