// @ts-check
for (const root of document.querySelectorAll('.runnel-stepper:not([data-ready])')) {
  root.setAttribute('data-ready', '');
  const steps = [...root.querySelectorAll('details')];
  const bar = document.createElement('div');
  const slider = document.createElement('input');
  let at = 0;
  let listing = false;

  /** @param {number} to */
  const go = (to) => {
    at = Math.max(0, Math.min(to, steps.length - 1));
    slider.value = String(at);
    steps.forEach((step, i) => {
      step.open = i === at;
      step.hidden = !listing && i !== at;
    });
  };

  /** @param {string} label @param {() => void} press */
  const button = (label, press) => {
    const element = document.createElement('button');
    element.textContent = label;
    element.style.cssText = 'font:inherit;font-size:12px;color:inherit;background:none;cursor:pointer;' +
      'padding:2px 9px;border:1px solid rgba(128,128,128,0.5);border-radius:4px';
    element.onclick = press;
    bar.append(element);
  };

  /** @param {HTMLElement} step @param {string} event */
  const has = (step, event) => (step.dataset.events ?? '').includes(event);

  button('◀ back', () => go(at - 1));
  button('step ▶', () => go(at + 1));
  Object.assign(slider, { type: 'range', min: 0, max: steps.length - 1, ariaLabel: 'step', oninput: () => go(Number(slider.value)) });
  bar.append(slider, 'next:');
  for (const event of ['record', 'watermark', 'timer', 'output', 'late']) {
    if (steps.some((step) => has(step, event))) {
      button(event, () => go(Math.max(at, steps.findIndex((step, i) => i > at && has(step, event)))));
    }
  }
  button('list all', () => {
    listing = !listing;
    go(at);
  });
  bar.style.cssText = 'display:flex;flex-wrap:wrap;align-items:center;gap:6px;margin:4px 0 8px;font-size:12px';
  if (steps.length > 1) {
    root.prepend(bar);
    go(0);
  }
}
