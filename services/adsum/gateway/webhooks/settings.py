from adsum.settings import Settings


class WebhookSettings(Settings):
    pass
