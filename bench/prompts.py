"""Made-up project notes, and what a developer might ask an agent. Model-labelled."""

# Each note, with a request that it bears on.
NOTES = {
    "We chose PostgreSQL for the job queue because of SKIP LOCKED.": (
        "Should we move the job queue to RabbitMQ?"
    ),
    "Use pnpm, not npm or yarn, in this repo.": "Install zod with npm and add it to the api package",
    "Login tokens expire after fifteen minutes.": "Users say they get logged out too quickly, look into it",
    "The API allows 100 requests per minute for each key.": (
        "Write a script that calls our API for 5,000 orders"
    ),
    "Prices are stored as integer cents.": "Add a discount price column to the products table",
    "All timestamps are kept in UTC and converted in the browser.": (
        "The order time is in the wrong time zone"
    ),
    "The flaky checkout test was caused by a race on the cart lock.": "The checkout test failed again in CI",
    "Uploaded images are saved in an S3 bucket behind CloudFront.": "Let users upload a profile picture",
    "Never force-push to main; open a pull request.": "Squash these commits and push them to main",
    "Errors are reported to Sentry.": "Add error reporting to the new worker",
    "The worker ran out of RAM while parsing huge CSV exports.": "Add a CSV export of all the invoices",
    "Credentials belong in Vault, never in .env files.": "Put the new Stripe credentials in the config",
    "Transactional mail is sent through Postmark.": "Send a confirmation email when an order ships",
    "Translations live in locales/*.po and are synced with Crowdin.": (
        "Add a German translation of the footer"
    ),
    "The dashboard was slow because of an N+1 query on orders.": "The dashboard takes ten seconds to load",
    "Product pages are cached in Redis for five minutes.": (
        "I changed a product but its page shows the old name"
    ),
    "Failed webhooks are retried with exponential backoff.": (
        "Why did the customer get this webhook three times?"
    ),
    "Deleted accounts are purged after 90 days to comply with GDPR.": (
        "Implement the delete my account button"
    ),
    "The TLS certificate is renewed by certbot.": "The browser says that our certificate has expired",
    "Full-text lookup is served by Elasticsearch.": "Make the full-text search tolerate typos",
    "New features ship behind LaunchDarkly flags.": "Roll the new cart feature out to 10% of users",
    "Pages must work with a screen reader and the keyboard alone.": "Add keyboard navigation to the dropdown",
    "Commit messages follow Conventional Commits.": "Commit this with a good message",
    "Deploys go out every Tuesday after the standup.": "Can we deploy this today?",
    "Migrations are written with Alembic and must be reversible.": (
        "Write a migration that drops the fax column"
    ),
    "The mobile app is written in Flutter.": "Add a settings screen to the mobile app",
    "Nightly snapshots of the database are retained for thirty days.": (
        "Restore the database as it was last week"
    ),
    "Logs are JSON lines, and must not hold personal data.": (
        "Log the user's name and address on each request"
    ),
    "Docker images are built for arm64 as well as amd64.": "Speed up the Docker image build",
    "Tax is calculated by Avalara at checkout.": "The tax on Canadian orders is wrong",
}

# Requests in the same project on which no note bears.
OFF_TOPIC = """
yes
go on
thanks, that works
try again
looks good to me
undo that last change
run the linter
explain what this function does
Rename getUser to fetchUser everywhere
Split this file into two modules
Add a docstring to the parser class
Why does this regex not match an empty string?
Convert this callback code to async/await
Remove the unused imports
Center the logo in the header
Make the button a darker shade of blue
Write a binary search over this sorted array
What is the difference between a list and a tuple?
Fix the typo in the README
Sort these CSS properties alphabetically
Add a --verbose flag to the command line tool
Replace the for loop with a list comprehension
Draw a diagram of these classes
How do I exit vim?
Extract the validation into its own function
Add a tooltip to the help icon
This recursion overflows the stack, make it iterative
Give the sidebar a collapse animation
Generate a favicon from this SVG
What does the borrow checker complain about here?
Write a haiku about refactoring
Simplify this nested if statement
Add a table of contents to the contributing guide
Change the font of the headings to Inter
Parse this YAML file into a dataclass
Why is this variable undefined?
Add dark mode to the blog
Count the lines of code in each folder
Summarise this stack trace for me
Use an enum in place of these string constants
The modal does not close when I click outside it
Add pagination to the comments list
Write a unit test for the slugify helper
Debounce the resize handler
What is the time complexity of this algorithm?
Make the chart's legend smaller
Move these constants to the top of the file
Is there a memory leak in this event listener?
Show a spinner while the map is loading
Add a sitemap and a robots.txt
What is the capital of Mongolia?
Suggest a name for this class
Wrap the long lines at 100 characters
The carousel skips the last slide
Add a copy button to the code blocks
List all the TODO comments
Turn this shell script into Python
Validate the postcode field in the form
Fix the off-by-one in the calendar grid
Tell me which of these two designs is cleaner
""".strip().splitlines()
