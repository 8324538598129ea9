// Asks for the review again. The server holds the request until it is done, or for some seconds more.

location.reload();
