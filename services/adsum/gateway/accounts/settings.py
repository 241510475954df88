from adsum.settings import Settings


class AccountSettings(Settings):
    pass
