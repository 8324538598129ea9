"""The routes under /api/v1. Each calls one service, as the pages do."""
