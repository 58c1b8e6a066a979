from django.urls import path

from playground.pages.accounts import signing_in, users

urlpatterns = [
    path("setup/", signing_in.set_up, name="set-up"),
    path("sign-in/", signing_in.sign_in, name="sign-in"),
    path("sign-out/", signing_in.sign_out, name="sign-out"),
    path("password/", signing_in.change_password, name="password"),
    path("users/", users.list_users, name="users"),
    path("users/new/", users.add_user, name="user-new"),
    path("users/<int:user_id>/password/", users.reset_password, name="user-password"),
    path("users/<int:user_id>/change/", users.change_user, name="user-change"),
]
