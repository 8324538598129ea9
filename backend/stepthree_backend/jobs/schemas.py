from datetime import datetime

from stepthree_backend.schemas import View


class WorkerView(View):
    name: str
    device: str
    heartbeat_at: datetime
