// Sends the same form again. The server holds it until the review is done, or for some seconds more.

document.querySelector("[data-reviewing]").submit();
