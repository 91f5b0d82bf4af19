// The cookie has taken over from the token, which should not stay in the address bar or the history.
const address = new URL(location.href);
if (address.searchParams.has("token")) {
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

// MLflow keeps these choices in the browser. Left alone, it opens on its GenAI view and its assistant.
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";

const progress = document.getElementById("progress");
let isTyping = false;
addEventListener("input", () => (isTyping = true));

async function follow() {
  const answer = await fetch("/progress").catch(() => null);
  if (!answer?.ok) {
    progress.textContent = "The desk has stopped answering. Reload the page once it is back.";
    return;
  }
  progress.innerHTML = await answer.text();
  if (progress.children.length) {
    setTimeout(follow, 1000);
  } else if (isTyping || progress.dataset.status !== "200") {
    progress.textContent = "The run has ended. Reload the page to see its results.";
  } else {
    location.reload();
  }
}

if (progress.children.length) setTimeout(follow, 500);
