#pragma once

#include <QBoxLayout>
#include <QLabel>
#include <QStackedLayout>
#include <QTimer>

namespace equant::ui {

/// Whether the user can see it.
bool isInFront(const QWidget& widget);

/// A view that catches up with changes only while it can be seen, and says what to do next while it is empty.
class Panel : public QWidget {
    Q_OBJECT
public:
    explicit Panel(const QString& iconName);

    /// Marks the content as outdated. Calls in quick succession cost one refresh.
    void invalidate();
    /// The same for a stream of events, which a few refreshes a second can follow.
    void invalidateSoon();
    /// For a dock to call when its tab comes to the front, which sends no show event.
    void catchUp();

protected:
    /// Brings the content up to date. Returns the text to show in its place, or nothing if there is content.
    virtual QString refresh() = 0;
    void setContent(QLayout* content);
    /// Puts a button below the text that stands in for the content.
    void offerBelowHint(QWidget* action);
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    QStackedLayout* m_stack;
    QLabel* m_hint;
    QBoxLayout* m_offers;
    QTimer m_timer;
    bool m_stale = true;
};

}  // namespace equant::ui
