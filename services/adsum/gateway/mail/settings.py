from adsum.settings import Settings


class MailSettings(Settings):
    pass
