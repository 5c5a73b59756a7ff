#include "ui/jobs/job_runner.h"

#include "tests/support/suite.h"

#include <array>
#include <atomic>
#include <thread>

namespace equant::ui {
namespace {

constexpr Message kBroken{"broken", "It broke."};

/// Reports from several threads until it is stopped. They are its own, since ThreadSanitizer cannot see into oneTBB.
Work endlessWork(std::atomic<int>& rounds, int& delivered) {
    return [&](const Context& context, const Post& post) -> Delivery {
        while (true) {
            std::array<std::jthread, 4> reporters;
            for (std::jthread& reporter : reporters) reporter = std::jthread([&] { post([&] { ++delivered; }); });
            context.report(0.5);
            ++rounds;
        }
    };
}

JobOutcome outcomeOf(JobRunner& runner) {
    QEventLoop loop;
    QObject::connect(&runner, &JobRunner::ended, &loop, [&](JobOutcome outcome) { loop.exit(int(outcome)); });
    return JobOutcome(loop.exec());
}

}  // namespace

class TestJobRunner : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void worksElsewhereAndDeliversHereInOrder() {
        JobRunner runner;
        std::vector<std::pair<int, std::thread::id>> seen;
        std::thread::id worker;
        runner.start({}, [&](const Context&, const Post& post) {
            worker = std::this_thread::get_id();
            post([&] { seen.emplace_back(1, std::this_thread::get_id()); });
            return [&] { seen.emplace_back(2, std::this_thread::get_id()); };
        });
        QVERIFY(outcomeOf(runner) == JobOutcome::Done);
        const auto here = std::this_thread::get_id();
        QVERIFY(worker != here);
        QVERIFY(seen == decltype(seen)({{1, here}, {2, here}}));
    }

    void reportsAnErrorWithItsCode() {
        JobRunner runner;
        std::string code;
        connect(&runner, &JobRunner::failed, this, [&](const Diagnostic& error) { code = error.code; });
        runner.start({}, [](const Context&, const Post&) -> Delivery { throw Error(failure(kBroken)); });
        QVERIFY(outcomeOf(runner) == JobOutcome::Failed);
        QCOMPARE(code, "broken");
    }

    void dropsTheResultOfACancelledJobThatFinished() {
        JobRunner runner;
        std::atomic<bool> finished = false;
        bool delivered = false;
        runner.start({}, [&](const Context&, const Post&) {
            finished = true;
            return [&] { delivered = true; };
        });
        while (!finished) std::this_thread::yield();
        runner.cancel();
        QVERIFY(outcomeOf(runner) == JobOutcome::Cancelled);
        QVERIFY(!delivered);
    }

    void aJobThatIsAskedToFinishStillDelivers() {
        JobRunner runner;
        bool delivered = false;
        runner.start({}, [&](const Context& context, const Post&) {
            while (!context.finish.stop_requested()) context.check();
            return [&] { delivered = true; };
        });
        runner.finish();
        QVERIFY(!runner.isFinishing());
        runner.allowFinishing();
        QVERIFY(runner.canFinish());
        runner.finish();
        QVERIFY(runner.isFinishing() && !runner.canFinish());
        QVERIFY(outcomeOf(runner) == JobOutcome::Done);
        QVERIFY(delivered && !runner.isFinishing());
    }

    void theNewestJobWinsHoweverOftenOneIsStarted() {
        JobRunner runner;
        for (int i = 0; i < 100; ++i) {
            std::atomic<int> rounds = 0;
            int stale = 0;
            int result = -1;
            runner.start({}, endlessWork(rounds, stale));
            while (rounds < i % 3) std::this_thread::yield();
            if (i % 2 == 0) runner.cancel();
            runner.start({}, [&](const Context&, const Post&) { return [&] { result = i; }; });
            QVERIFY(outcomeOf(runner) == JobOutcome::Done);
            QCOMPARE(result, i);
            QCOMPARE(stale, 0);
        }
    }

    void showsProgressAndCanBeDestroyedDuringAJob() {
        std::atomic<int> rounds = 0;
        int delivered = 0;
        {
            JobRunner runner;
            runner.start({}, endlessWork(rounds, delivered));
            QTRY_VERIFY(delivered > 0 && runner.progress().fraction > 0);
        }
        const int before = delivered;
        QTest::qWait(30);
        QCOMPARE(delivered, before);
    }
};

EQUANT_SUITE(TestJobRunner)

}  // namespace equant::ui

#include "job_runner_test.moc"
