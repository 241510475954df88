from adsum.settings import Settings


class PrivacySettings(Settings):
    pass
