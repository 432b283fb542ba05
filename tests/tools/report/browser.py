"""A headless Chromium that can reach no network, driven through Selenium."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder

FLAGS = [
    "--headless",
    "--window-size=1280,1000",
    "--hide-scrollbars",
    "--disable-gpu",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
]


class Browser:
    def __init__(self) -> None:
        options = webdriver.ChromeOptions()
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "ALL"})
        # Without a path, Selenium would try to download a driver.
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver") or "chromedriver"), options=options)
        self.requested: list[str] = []

    def open(self, page: Path) -> None:
        self.driver.get_log("performance")  # reading it empties it
        self.requested.clear()
        self.driver.get(page.as_uri())

    def take_errors(self) -> list[str]:
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self) -> list[str]:
        """Every URL that was asked for since the page was opened, its own included."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        sent = [event["params"] for event in events if event["method"] == "Network.requestWillBeSent"]
        self.requested += [each["request"]["url"] for each in sent]
        return [url for url in self.requested if not url.startswith("data:")]

    def run(self, script: str, *arguments: Any) -> Any:
        return self.driver.execute_script(script, *arguments)

    def texts(self, selector: str) -> list[str]:
        return self.run("return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)", selector)

    def point_at(self, selector: str, x: int = 6, y: int = 6, click: bool = False) -> None:
        """Moves the mouse to a point of an element, counted from its top left corner."""
        left, top = self.run(
            "const node = document.querySelector(arguments[0]); node.scrollIntoView({block: 'center'});"
            "const box = node.getBoundingClientRect(); return [box.left, box.top];",
            selector,
        )
        actions = ActionBuilder(self.driver, duration=0)
        actions.pointer_action.move_to_location(int(left + x), int(top + y))
        if click:
            actions.pointer_action.click()
        actions.perform()

    def click(self, selector: str) -> None:
        self.point_at(selector, click=True)

    def type(self, selector: str, text: str) -> None:
        field = self.driver.find_element("css selector", selector)
        field.clear()
        field.send_keys(text)
