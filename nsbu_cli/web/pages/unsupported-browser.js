// Shows an error if the page did not start. It uses old syntax, so that any browser can run it.

addEventListener("load", function () {
  if (document.body.hasAttribute("data-started")) return;
  document.getElementById("link").textContent =
    "This page could not start. Reload it. If that does not help, this browser is too old: " +
    "nsbu needs Safari 15, Chrome 80 or a later one.";
});
