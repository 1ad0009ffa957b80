title: Fair
