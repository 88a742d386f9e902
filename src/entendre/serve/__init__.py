"""A model behind HTTP, a WebSocket, Wyoming and a web page."""
